import { expect, test } from 'vitest'
import { inTab, ownerOf, ranked, spellings, spells } from './places'

test('a name stays text in an address', () => {
  expect(inTab('debug', { dump: 'a&b=#c', step: 0, rank: undefined })).toBe(
    '/debug?debug.dump=a%26b%3D%23c&debug.step=0',
  )
})

test('the nearest run owns what is in its folder', () => {
  const runs = new Set(['a', 'a/b', 'ab'])
  const owners = ['a/b/dump', 'a/c/trace.json', 'ab', 'b/dump'].map((one) => ownerOf(one, runs))
  expect(owners).toEqual(['a/b', 'a', 'ab', undefined])
  expect(ownerOf('dump', new Set(['.']))).toBe('.')
})

test('an operator is looked for by its name, its scope and its type', () => {
  expect(spellings({ name: 'layer1.0/conv2d', type: 'conv2d' })).toEqual([
    'layer1.0/conv2d',
    'layer1*0*conv2d',
    '0*conv2d',
    'layer1*0',
    'conv2d',
  ])
  const compiled = { name: 'net-Net/conv1-Conv2d/Conv2D-op0', type: 'Conv2D' }
  expect(spellings(compiled).slice(1, 3)).toEqual(['net*conv1*Conv2D', 'conv1*Conv2D'])
  expect(spellings({ name: 'aten::mm', type: 'aten::mm' })).toEqual(['mm'])
})

test('a spelling names an operator by whole words only', () => {
  const names = ['net/conv1-Conv2d/Conv2D-op0', 'net/conv2-Conv2d/Conv2D-op1', 'conv2/BiasAdd']
  expect(names.map((name) => spells('conv2*Conv2D', name))).toEqual([false, true, false])
  expect(spells('layer1*0', 'layer10/0/relu')).toBe(false)
})

test('words match in any order, and the closest name comes first', () => {
  const names = ['eval/loss', 'loss/auto', 'accuracy', 'Loss']
  expect(ranked(names, String, 'loss')).toEqual(['Loss', 'loss/auto', 'eval/loss'])
  expect(ranked(names, String, 'loss eval')).toEqual(['eval/loss'])
})
