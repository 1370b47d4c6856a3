/** Sorting, searching and grouping the names of runs and tags. */

/** `run2` before `run10`, and `0.05` before `0.1`. Many times faster than a collator. */
export function naturallySorted(names: string[]): string[] {
  const keyed = names.map((name) => ({
    name,
    key: name
      .toLowerCase()
      .replace(
        /(\d+)(\.\d+)?/g,
        (number, whole) => String.fromCharCode(48, 47 + whole.length) + number,
      ),
  }))
  return keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0)).map(({ name }) => name)
}

/** Whether a name holds the query: as text, as a pattern with `*`, or as a regular expression. */
export function matcher(query: string): (name: string) => boolean {
  const text = query.trim()
  if (!text) return () => true
  const wildcard = new RegExp(text.split(/\*+/).filter(Boolean).map(escaped).join('.*'), 'i')
  // `x[16, 16]` and `lr*` are names and wildcards far more often than regular expressions.
  const expression = /[|^$\\]|\.[*+]|\[\w-\w\]|\[\d+\]/.test(text) ? compiled(text) : undefined
  return (name) => wildcard.test(name) || !!expression?.test(name)
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

function compiled(source: string): RegExp | undefined {
  try {
    return new RegExp(source, 'i')
  } catch {
    return undefined
  }
}

/** What precedes a tag's first slash. MindSpore ends its own tags in `/auto`, which is no group. */
export function prefixOf(tag: string): string {
  const slash = tag.indexOf('/')
  return slash <= 0 || tag.slice(slash) === '/auto' ? '' : tag.slice(0, slash)
}

const isLoss = (tag: string) => /^(train\w*[/_])?loss(es)?(\/|$)/i.test(tag)

/** Tags by prefix. First comes the group with the loss, and then those without a prefix. */
export function groupedByPrefix(tags: string[]): [string, string[]][] {
  const groups = new Map<string, string[]>([['', []]])
  for (const tag of tags) {
    const prefix = prefixOf(tag)
    const group = groups.get(prefix)
    if (!group) groups.set(prefix, [tag])
    else if (/^(train\/)?loss(\/auto)?$/.test(tag)) group.unshift(tag)
    else group.push(tag)
  }
  const filled = [...groups].filter(([, group]) => group.length)
  const first = filled.findIndex(([, group]) => group.some(isLoss))
  return first > 0 ? [filled[first], ...filled.toSpliced(first, 1)] : filled
}

/** The list with the item taken out if it was there, and added if it was not. */
export function toggled<T>(list: T[], item: T): T[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item]
}
