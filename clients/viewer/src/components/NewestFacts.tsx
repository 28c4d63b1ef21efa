import type { Request } from "../api";
import { usePlace } from "../place";
import { useCall } from "../query";
import { FactList } from "./Facts";
import { Empty, Loaded, Pager } from "./States";

interface Props {
  filters: Request<"ListFacts">;
  empty: string;
  /** The URL parameter that holds this list's page. */
  page?: string;
}

export function NewestFacts({ filters, empty, page = "page" }: Props) {
  const place = usePlace();
  const request = {
    space: place.space,
    ...place.times,
    ...filters,
    pageSize: 30,
    pageToken: place.get(page),
  };
  return (
    <Loaded query={useCall("ListFacts", request)}>
      {({ facts, nextPageToken }) => (
        <>
          {facts.length ? <FactList facts={facts} /> : <Empty>{empty}</Empty>}
          <Pager next={nextPageToken} what="facts" name={page} />
        </>
      )}
    </Loaded>
  );
}
