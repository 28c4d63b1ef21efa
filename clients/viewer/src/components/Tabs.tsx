interface Props {
  label: string;
  names: Record<string, string>;
  current: string;
  href(key: string): string;
}

export function Tabs({ label, names, current, href }: Props) {
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(names).map(([key, name]) => (
        <a key={key} href={href(key)} aria-current={key === current ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}
