// A form whose fields are parameters of the URL.
import type { ComponentChildren } from "preact";
import { usePlace } from "../place";
import { navigate, type Parameters } from "../router";

export function Filters({ action = "Apply", children }: { action?: string; children: ComponentChildren }) {
  const place = usePlace();
  const submit = (form: HTMLFormElement) => {
    const changes: Parameters = {};
    for (const field of form.querySelectorAll<HTMLInputElement>("[name]"))
      changes[field.name] = chosen(field);
    navigate(place.with(changes));
  };
  return (
    <form
      class="filters"
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      {children}
      <button type="submit">{action}</button>
    </form>
  );
}

interface FieldProps {
  name: string;
  label: string;
}

export function TextField({ name, label, hint, main }: FieldProps & { hint?: string; main?: boolean }) {
  const value = usePlace().get(name);
  return (
    <label class={main ? "main" : ""}>
      {label}
      <input key={value} type="search" name={name} defaultValue={value} placeholder={hint} />
    </label>
  );
}

export function Choice({ name, label, options }: FieldProps & { options: [value: string, text: string][] }) {
  const value = usePlace().get(name);
  return (
    <label>
      {label}
      <select key={value} name={name} ref={(select) => preselect(select, value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Tick({ name, label }: FieldProps) {
  const value = usePlace().get(name);
  return (
    <label class="tick">
      <input key={value} type="checkbox" name={name} defaultChecked={Boolean(value)} />
      {label}
    </label>
  );
}

export function Moment({ name, label }: FieldProps) {
  const value = usePlace().get(name);
  return (
    <label>
      {label}
      <input
        key={value}
        type="datetime-local"
        name={name}
        max="9999-12-31T23:59"
        defaultValue={local(value)}
      />
    </label>
  );
}

export function Times() {
  return (
    <>
      <Moment name="known" label="What was known at" />
      <Moment name="valid" label="What held at" />
    </>
  );
}

export function PastNotice() {
  const place = usePlace();
  if (!(place.times.knownAt || place.times.validAt)) return null;
  return (
    <p class="notice warn">
      This is the space at another time. <a href={place.with({ known: "", valid: "" })}>Back to now</a>
    </p>
  );
}

/** Marks the default, not the value, so that a live update cannot undo a choice not yet applied. */
function preselect(select: HTMLSelectElement | null, value?: string): void {
  const option = [...(select?.options ?? [])].find((each) => each.value === value);
  if (option && !option.defaultSelected) option.defaultSelected = true;
}

function chosen(field: HTMLInputElement): string {
  if (field.type === "checkbox") return field.checked ? "yes" : "";
  // A URL holds an instant, so that it means the same in every time zone.
  if (field.type === "datetime-local") return field.value && new Date(field.value).toISOString();
  return field.value.trim();
}

function local(instant = ""): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
