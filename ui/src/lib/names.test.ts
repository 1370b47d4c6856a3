import { expect, test } from 'vitest'
import { assignColors } from './colors'
import { groupedByPrefix, matcher, naturallySorted } from './names'

const NAMES = ['a,b', '1e+3', 'x[16, 16]', '损失', 'lr-0.1/seed2', 'lr-0.01/seed10', 'a(b']

test.each([
  ['', NAMES],
  ['1e+3', ['1e+3']],
  ['x[16, 16]', ['x[16, 16]']],
  ['a(', ['a(b']],
  ['LR*seed1', ['lr-0.01/seed10']],
  ['0.1', ['lr-0.1/seed2']],
  ['^a.b$|损', ['a,b', '损失', 'a(b']],
  ['seed[2-5]', ['lr-0.1/seed2']],
  ['(|', []],
])('searching for %j', (query, found) => expect(NAMES.filter(matcher(query))).toEqual(found))

test('numbers in names sort by size', () => {
  expect(naturallySorted(['r10', 'R9', 'r1/x', 'q'])).toEqual(['q', 'r1/x', 'R9', 'r10'])
})

test('tags group by prefix, with the loss first', () => {
  expect(groupedByPrefix(['eval/a', 'eval/b/c', 'learning_rate/auto', 'loss/auto', '/x'])).toEqual([
    ['', ['loss/auto', 'learning_rate/auto', '/x']],
    ['eval', ['eval/a', 'eval/b/c']],
  ])
  const prefixes = (...tags: string[]) => groupedByPrefix(tags).map(([prefix]) => prefix)
  expect(prefixes('Accuracy/val', 'hparam/loss', 'Loss/train', 'lr')).toEqual([
    'Loss',
    '',
    'Accuracy',
    'hparam',
  ])
  expect(prefixes('eval/loss', 'train/epoch', 'train/loss')).toEqual(['train', 'eval'])
})

test('a run keeps its colour as others come and go', () => {
  const before = assignColors(['a', 'b', 'c'], new Map())
  expect([...before.values()]).toEqual([0, 1, 2])
  expect(Object.fromEntries(assignColors(['new', 'c'], before))).toEqual({ c: 2, new: 0 })
})
