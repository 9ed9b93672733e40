// The sections that views describe in C, with no code here: see struct page_part.

function describedPart(part, view) {
  const stored = view.table(part.name);
  if (part.isHiddenIfEmpty && !stored.rows.length) return null;
  const table = part.hidesNotes ? {...stored, notes: []} : stored;
  const shown = part.columns || Object.keys(table.units).map((key) => ({key, title: key}));
  const drawn = tableOrReason(part.name, table, shown, table.notes.length ? null : part.ifEmpty);
  return part.title ? figure(part.title, drawn) : drawn;
}

// A section with nothing to show is left out.
function describedSections(layout, view) {
  return [...grouped(layout, (part) => part.section)].flatMap(([title, parts]) => {
    const drawn = parts.map((part) => describedPart(part, view)).filter(Boolean);
    return drawn.length ? [section(title.toLowerCase(), title, parts[0].lead, drawn)] : [];
  });
}
