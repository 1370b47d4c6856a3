import { expect, test } from 'vitest'
import { EditHistory } from './editHistory'

const typing = (text: string) => [...text].map((_, index) => text.slice(0, index + 1))
const backspacing = (text: string) => [...text].map((_, index) => text.slice(0, -index - 1))

test.each([
  ['adding at both ends', ['saved', 'saved too', 'is saved too'], []],
  [
    'correcting a typo',
    ['', ...typing('lr too hihg'), 'lr too hih', 'lr too hi', 'lr too high'],
    [],
  ],
  ['deleting one saved character', ['lr 0.001', 'lr 0.01'], ['lr 0.001']],
  ['typing over a saved text', ['precious', ...typing('a longer text')], ['precious']],
  ['deleting what was typed', ['', ...typing('好'), ''], ['好']],
  ['holding backspace', ['', ...typing('precious'), ...backspacing('precious')], ['precious']],
  ['deleting a typed sentence', ['', 'One. Another. End.', 'One. End.'], ['One. Another. End.']],
  ['replacing twice', ['first', ...typing('second'), ''], ['first', 'second']],
  ['pasting over what was pasted', ['first', 'second', 'third'], ['first', 'second']],
  ['the field’s own undo', ['precious', '', 'precious'], []],
])('%s', (_, [original, ...texts], lost) => {
  const history = new EditHistory(original)
  for (const text of texts) history.record(text)
  expect(history.lostVersions(texts.at(-1)!)).toEqual(lost)
})
