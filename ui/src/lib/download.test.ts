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

test('no list, and no other separator, starts a cell of its own', () => {
  expect([['=a', 'b'], 'a;=b', 'a\t=b'].map(csvField)).toEqual([`"'=a, b"`, '"a;=b"', '"a\t=b"'])
})
