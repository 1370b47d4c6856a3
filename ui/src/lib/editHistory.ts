/** Deleting fewer characters than this from what one has just typed only corrects a typo. */
const MIN_DELETED = 5

/** How many characters of `before` are not at the start or the end of `after`. */
function deletedCount(before: string, after: string) {
  const shorter = Math.min(before.length, after.length)
  let start = 0
  while (start < shorter && before[start] === after[start]) start++
  let end = 0
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++
  return before.length - start - end
}

/** Whether `after` can be made from `before` by insertions alone. */
function isKeptIn(before: string, after: string) {
  let matched = 0
  for (let index = 0; index < after.length; index++) if (after[index] === before[matched]) matched++
  return matched === before.length
}

/** Follows the text of a field while it is edited, and keeps the versions that deletions destroy. */
export class EditHistory {
  private readonly versions: string[]
  private latest: string
  /** The text before the present series of deletions. */
  private beforeDeleting: string

  constructor(original: string) {
    this.versions = [original]
    this.latest = this.beforeDeleting = original
  }

  record(text: string) {
    const before = this.beforeDeleting
    if (text === this.latest) return
    const deleted = deletedCount(this.latest, text)
    const isSubstantial = deletedCount(before, text) >= Math.min(MIN_DELETED, before.length)
    if (deleted && isSubstantial && this.versions.at(-1) !== before) this.versions.push(before)
    const hasInserted = text.length > this.latest.length - deleted
    if (hasInserted) this.beforeDeleting = text
    this.latest = text
  }

  /** The versions, oldest first, that have something which the following one lacks. */
  lostVersions(finalText: string) {
    this.record(finalText)
    const lost: string[] = []
    for (const version of [...this.versions].reverse())
      if (!isKeptIn(version, lost[0] ?? finalText)) lost.unshift(version)
    return lost
  }
}
