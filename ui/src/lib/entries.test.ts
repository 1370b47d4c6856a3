import { expect, test } from 'vitest'
import { entryAt } from './entries'

// Steps 10, 20 and 30, and then a restart from 20.
const ENTRIES = {
  step: [10, 20, 30, 20],
  wall_time: [1, 2, 3, 4],
  value: [1, 1, 1, 1],
  standing: [0, 3],
  x: [10, 20],
  superseded: [1, 2],
}

test.each([
  [undefined, 0, { position: 3, isReplaced: false, version: 2, versions: 2 }],
  [25, 1, { position: 1, isReplaced: true, version: 1 }],
  [30, 0, { position: 2, isReplaced: true }],
  [10, 5, { position: 0, isReplaced: false }],
])('step %s, %s back', (step, back, expected) => {
  expect(entryAt(ENTRIES, step, back)).toMatchObject(expected)
})

test('there is nothing before the first step', () => expect(entryAt(ENTRIES, 9, 0)).toBeUndefined())

test('entries whose step starts again are found by their places', () => {
  const epochs = { ...ENTRIES, step: [0, 1, 0, 1], standing: [0, 1, 2, 3], x: [0, 1, 2, 3] }
  expect(entryAt({ ...epochs, superseded: [] }, 2, 0)).toMatchObject({ position: 2, step: 0 })
})
