import { expect, test } from 'vitest'
import { en } from './en'
import { zh } from './zh'

const flat = (messages: typeof en) =>
  new Map(
    Object.entries(messages).flatMap(([group, texts]) =>
      Object.entries(texts).map(([key, text]) => [`${group}.${key}`, text]),
    ),
  )

test('both languages fill in the same values', () => {
  const blanks = (messages: typeof en) =>
    [...flat(messages)].map(([key, text]) => [key, [...new Set(text.match(/\{\w+\}/g))].sort()])
  expect(Object.fromEntries(blanks(zh))).toEqual(Object.fromEntries(blanks(en)))
})

test('no group of messages hides another', () => {
  const parts = import.meta.glob<Record<string, object>>('./*.en.ts', { eager: true })
  const groups = Object.values(parts).flatMap((part) => Object.values(part))
  expect(groups.length).toBeGreaterThan(1)
  for (const group of groups) expect(en).toMatchObject(group)
})

test('each message that the source names exists', () => {
  const sources = import.meta.glob<string>('../**/*.{vue,ts}', {
    query: '?raw',
    import: 'default',
    eager: true,
  })
  const named = Object.values(sources).flatMap((text) =>
    [...text.matchAll(/\bt\(\s*'([\w.]+)'/g)].map(([, key]) => key),
  )
  expect(named.length).toBeGreaterThan(50)
  expect(named.filter((key) => !flat(en).has(key))).toEqual([])
})
