/** Addresses of things, in the form of a finding's link. */
import type { Kind } from '@/api/client'

type Settings = Record<string, string | number | undefined>

export function link(path: string, settings: Settings): string {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined)
  const pairs = given.map(([name, value]) => `${name}=${encodeURIComponent(value!)}`)
  return pairs.length ? `${path}?${pairs.join('&')}` : path
}

/** A place in a tab whose settings begin with its name. */
export const inTab = (tab: string, settings: Settings) =>
  link(
    `/${tab}`,
    Object.fromEntries(Object.entries(settings).map(([name, value]) => [`${tab}.${name}`, value])),
  )

/** The settings that enlarge a tag, or that list it alone. */
export function tagSettings(kind: Kind, tag: string): Settings {
  if (kind === 'scalar') return { full: JSON.stringify([tag]) }
  return kind === 'tensor' ? { tensor: tag } : { [`${kind}.tags`]: tag }
}

/** The nearest run at or above a profile or a dump. */
export function ownerOf(name: string, runs: { has: (run: string) => boolean }): string | undefined {
  const parts = name.split('/')
  const folders = parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join('/'))
  return [...folders, '.'].find((folder) => runs.has(folder))
}

const withoutNamespace = (text: string) => text.replace(/^\w+::/, '')

/**
 * What to look for in another tool's record of an operator, the most exact first. The last is its
 * type. Compilers put scopes before a name, and a class or a number after each of its parts.
 */
export function spellings({ name, type }: { name: string; type: string }): string[] {
  const words = name.split(/[./]+/).map((word) => word.replace(/-.*/, ''))
  const ends = [words, words.slice(0, -1)].flatMap((path) =>
    [4, 3, 2].map((count) => path.slice(-count)),
  )
  const patterns = ends.filter((path) => path.length > 1).map((path) => path.join('*'))
  return [...new Set(name === type ? [] : [name, ...patterns]), withoutNamespace(type)]
}

const wordsOf = (text: string) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u)

/** Whether a spelling's words are whole words of a name, in order. `conv2` is none of `Conv2d`. */
export function spells(spelling: string, name: string): boolean {
  const wanted = wordsOf(spelling).filter(Boolean)
  for (const word of wordsOf(name)) if (word === wanted[0]) wanted.shift()
  return !wanted.length
}

/** Those that hold every word of a query. A whole name comes first, then a beginning, then the short. */
export function ranked<T>(items: T[], textOf: (item: T) => string, query: string): T[] {
  const wanted = query.trim().toLowerCase()
  if (!wanted) return items
  const words = wanted.split(/\s+/)
  const found = items
    .map((item) => ({ item, text: textOf(item).toLowerCase() }))
    .filter(({ text }) => words.every((word) => text.includes(word)))
  const rank = (text: string) => (text.startsWith(wanted) ? 0 : 1e4) + text.length
  return found.sort((a, b) => rank(a.text) - rank(b.text)).map(({ item }) => item)
}
