// The key is good only for this run of `bezial ui`. The user's token never reaches the browser.
const KEY = "bezial-key";

export function authorization(secret = localStorage.getItem(KEY) ?? ""): HeadersInit {
  return { authorization: `Bearer ${encodeURIComponent(secret)}` };
}

export function codeInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("code");
}

/** Takes the one-time code out of the address, and exchanges it. */
export async function signIn(): Promise<void> {
  const code = codeInAddress();
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  const response = await fetch("/session", { method: "POST", headers: authorization(code) });
  if (response.ok) localStorage.setItem(KEY, (await response.json()).key);
}

export async function printNewLink(): Promise<void> {
  await fetch("/session/link", { method: "POST" });
}
