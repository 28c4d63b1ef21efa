import { Conflict } from "../components/Facts";
import { Filters, PastNotice, Times } from "../components/Filters";
import { Empty, Loaded, Pager } from "../components/States";
import { usePlace } from "../place";
import { useCall } from "../query";

export function Conflicts() {
  const place = usePlace();
  const request = { space: place.space, ...place.times, pageSize: 20, pageToken: place.get("page") };
  return (
    <>
      <h1>Conflicts</h1>
      <p class="muted">
        Both sides stay current until an author corrects one, or an author or admin retracts it.
      </p>
      <Filters>
        <Times />
      </Filters>
      <PastNotice />
      <Loaded query={useCall("ListConflicts", request)}>
        {({ conflicts, nextPageToken }) => (
          <>
            {!conflicts.length && (
              <Empty>Nobody disagrees. When two authors do, both sides appear here.</Empty>
            )}
            <ul class="cards">
              {conflicts.map(({ facts }) => (
                <li key={facts.map((fact) => fact.id).join()}>
                  <Conflict facts={facts} />
                </li>
              ))}
            </ul>
            <Pager next={nextPageToken} what="conflicts" />
          </>
        )}
      </Loaded>
    </>
  );
}
