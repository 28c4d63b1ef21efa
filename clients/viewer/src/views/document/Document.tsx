import type { Version } from "../../api";
import { Author, PrivateMark, Time } from "../../components/Labels";
import { Loaded } from "../../components/States";
import { Tabs } from "../../components/Tabs";
import { usePlace } from "../../place";
import { useCall } from "../../query";
import { readers } from "../../words";
import { Blame } from "./Blame";
import { Editor } from "./Editor";
import { History } from "./History";
import { Rendered } from "./Rendered";

const TABS = { read: "Read", blame: "Blame", history: "History" };

export function Document() {
  const place = usePlace();
  const [path, tab, version] = [place.get("path") ?? "", place.get("tab") ?? "read", place.get("version")];
  const newest = useCall("ListHistory", { space: place.space, path, newestFirst: true, pageSize: 1 });
  const head = newest.data?.versions[0];
  const gone = head?.deleted && !version;
  return (
    <>
      <div class="row">
        <h1>{path}</h1>
        <PrivateMark visibility={head?.audience.visibility} />
      </div>
      {head && <Byline head={head} />}
      <Tabs
        label="Document"
        names={place.mayWrite ? { ...TABS, edit: "Edit" } : TABS}
        current={tab}
        href={(to) =>
          place.to("document", { path, tab: to, version: to === "read" || to === "blame" ? version : "" })
        }
      />
      {head && version && version !== head.version && (
        <p class="notice warn">
          This is version {version} of {head.version}.{" "}
          <a href={place.with({ version: "", line: "" })}>Show the newest</a>
        </p>
      )}
      {tab === "edit" ? (
        <Editor key={path} path={path} head={head} />
      ) : (
        <Loaded query={newest}>
          {() => {
            if (head && (tab === "history" || gone)) return <History head={head} />;
            return tab === "blame" ? <Blame path={path} /> : <Rendered path={path} />;
          }}
        </Loaded>
      )}
    </>
  );
}

function Byline({ head }: { head: Version }) {
  return (
    <p class="row meta">
      <span>{head.deleted ? "Deleted by" : `Version ${head.version} by`}</span>
      <Author name={head.author} />
      <Time at={head.time} />
      <span>
        Owned by {head.owner}, and readable by {readers(head.audience)}
      </span>
    </p>
  );
}
