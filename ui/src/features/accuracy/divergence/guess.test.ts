import { expect, test } from 'vitest'
import { likelyPair } from './guess'

test('neighbours are paired, with the trusted one as golden', () => {
  expect(likelyPair(['a/dump', 'port/gpu', 'port/npu'])).toEqual(['port/npu', 'port/gpu'])
  expect(likelyPair(['a', 'bad', 'good'])).toEqual(['bad', 'good'])
  expect(likelyPair(['only'])).toBeUndefined()
})
