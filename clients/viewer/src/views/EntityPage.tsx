import { Filters, PastNotice, Tick, Times } from "../components/Filters";
import { NewestFacts } from "../components/NewestFacts";
import { usePlace } from "../place";

export function EntityPage() {
  const place = usePlace();
  const name = place.get("name") ?? "";
  const includeHistory = Boolean(place.get("history"));
  const member = place.members.find(({ principal }) => principal === name.toLowerCase());
  return (
    <>
      <div class="row">
        <h1>{name}</h1>
        {member && <span class="badge">member</span>}
        <a class="push" href={place.to("graph", { entity: name })}>
          Show in the fact graph
        </a>
      </div>
      <Filters>
        <Times />
        <Tick name="history" label="With history" />
      </Filters>
      <PastNotice />
      <div class="sides">
        <section aria-labelledby="about">
          <h2 id="about">Facts about {name}</h2>
          <NewestFacts
            filters={{ about: name, includeHistory }}
            page="aboutPage"
            empty="Nothing mentions this name."
          />
        </section>
        {member && (
          <section aria-labelledby="by">
            <h2 id="by">Facts by {name}</h2>
            <NewestFacts
              filters={{ author: member.principal, includeHistory }}
              page="byPage"
              empty="They have said nothing that you may read."
            />
          </section>
        )}
      </div>
    </>
  );
}
