import { expect, test } from 'vitest'
import { ancestry, flames, rowsOf, treeOf } from './moduleTree'

const module = (path: string, parent: number | null, host_ns: number) => ({
  path,
  parent,
  host_ns,
  name: path.split('/').at(-1)!,
  is_operator: path.endsWith('mm'),
  device_ns: 0,
  backward_ns: 0,
})
const root = treeOf(
  [module('a', null, 20), module('a/mm', 0, 20), module('ab', null, 80), module('ab/c', 2, 40)],
  'All',
)

test('a flame lies under its parent, the widest first', () => {
  const placed = flames(root, 'host_ns').map((one) => [
    one.node.name,
    one.depth,
    one.left,
    one.width,
  ])
  expect(placed).toEqual([
    ['All', 0, 0, 1],
    ['ab', 1, 0, 0.8],
    ['c', 2, 0, 0.4],
    ['a', 1, 0.8, 0.2],
    ['mm', 2, 0.8, 0.2],
  ])
})

test('a path leads as far as the tree has it', () => {
  expect(ancestry(root, 'ab/c/gone').map(({ name }) => name)).toEqual(['All', 'ab', 'c'])
})

test('large scopes are open until they are toggled', () => {
  const names = (...toggled: string[]) =>
    rowsOf(root, 'host_ns', new Set(toggled)).map(({ name }) => name)
  expect(names()).toEqual(['ab', 'c', 'a'])
  expect(names('ab', 'a')).toEqual(['ab', 'a', 'mm'])
})
