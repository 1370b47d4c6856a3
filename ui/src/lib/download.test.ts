import { expect, test } from 'vitest'
import { csvField } from './download'

test('text stays text in a spreadsheet, and numbers stay numbers', () => {
  expect(['=1+1', 'a,"b"', -1, '-Infinity', null].map(csvField)).toEqual([
    "'=1+1",
    '"a,""b"""',
    '-1',
    '-Infinity',
    '',
  ])
})
