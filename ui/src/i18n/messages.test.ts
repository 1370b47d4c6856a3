import { expect, test } from 'vitest'
import { debugEn } from './debug.en'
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
  expect(blanks(zh)).toEqual(blanks(en))
})

test('no group of messages hides another', () => {
  expect(en).toMatchObject(debugEn)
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
