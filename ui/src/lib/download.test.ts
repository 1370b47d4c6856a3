import { expect, test } from 'vitest'
import { csvField, forExcel } from './download'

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

test('a table gets a byte-order mark only if it needs one', async () => {
  const start = async (text: string) =>
    [...new Uint8Array(await (await forExcel(new Blob([text]))).arrayBuffer())].slice(0, 4)
  expect(await start(`a${','.repeat(200_000)}损失`)).toEqual([0xef, 0xbb, 0xbf, 0x61])
  expect(await start('a,b\n')).toEqual([0x61, 0x2c, 0x62, 0x0a])
})
