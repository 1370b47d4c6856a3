import { expect, test } from 'vitest'
import { entryAt } from './entries'

// Steps 10, 20 and 30, and then a restart from 20.
const ENTRIES = {
  step: [10, 20, 30, 20],
  wall_time: [1, 2, 3, 4],
  value: [1, 1, 1, 1],
  standing: [0, 3],
}

test.each([
  [undefined, 0, { position: 3, stands: true, version: 2, versions: 2 }],
  [25, 1, { position: 1, stands: false, version: 1 }],
  [30, 0, { position: 2, stands: false }],
  [10, 5, { position: 0, stands: true }],
])('step %s, %s back', (step, back, expected) => {
  expect(entryAt(ENTRIES, step, back)).toMatchObject(expected)
})

test('there is nothing before the first step', () => expect(entryAt(ENTRIES, 9, 0)).toBeUndefined())
