import { expect, test } from 'vitest'
import type { Schemas } from '@/api/client'
import { rowsOf, scopesAround, treeOf } from './tree'

const call = (name: string, scope: string, more = {}): Schemas['ListedCall'] => ({
  ...{ name, scope, type: '', phase: 'forward', is_finite: true, lines: [] },
  ...more,
})
const tree = treeOf([
  call('b.0.weight', 'b/0', { phase: 'weight' }),
  call('a/relu', 'a'),
  call('log', ''),
  call('b.0/linear', 'b/0', { is_finite: false }),
])
const labels = (...open: string[]) => rowsOf(tree, new Set(open)).map(({ label }) => label)

test('scopes stand in the order in which they ran', () => {
  expect(labels()).toEqual(['a', 'log', 'b'])
  expect(labels(...scopesAround('b/0'))).toEqual(['a', 'log', 'b', '0', 'linear', 'weight'])
})

test('a scope counts the non-finite calls in it', () => {
  expect(tree.children.map(({ nonFinite }) => nonFinite)).toEqual([0, 0, 1])
})
