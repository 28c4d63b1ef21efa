import type { Audience } from "./api";

export function counted(number: number | string, one: string, many = `${one}s`): string {
  return `${Number(number).toLocaleString("en")} ${Number(number) === 1 ? one : many}`;
}

/** "ACTION_SET_MEMBER" without "ACTION_" is "set member". */
export function spoken(value: string, prefix: string): string {
  return value.slice(prefix.length).replaceAll("_", " ").toLowerCase();
}

export function shortened(text: string, most: number): string {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

export function readers({ visibility, grants }: Audience): string {
  return visibility === "VISIBILITY_PRIVATE" ? ["its owner", ...grants].join(", ") : "everyone in the space";
}
