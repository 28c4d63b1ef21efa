import { Empty, Loaded } from "../components/States";
import { useCall } from "../query";
import { address } from "../router";
import { spoken } from "../words";

export function Spaces({ page }: { page: string }) {
  const query = useCall("ListSpaces", { pageToken: page });
  return (
    <>
      <h1>Your spaces</h1>
      <Loaded query={query}>
        {({ spaces, nextPageToken }) => (
          <>
            {!spaces.length && (
              <Empty>You are in no space yet. Create one, or ask an admin to add you.</Empty>
            )}
            <ul class="cards">
              {spaces.map(({ id, role }) => (
                <li key={id} class="card row">
                  <a href={address(id, "recall", {})}>{id}</a>
                  <span class="badge">{spoken(role, "ROLE_")}</span>
                </li>
              ))}
            </ul>
            {nextPageToken && <a href={`/?${new URLSearchParams({ page: nextPageToken })}`}>More spaces</a>}
          </>
        )}
      </Loaded>
    </>
  );
}
