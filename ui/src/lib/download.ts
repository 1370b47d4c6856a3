/** Handing files to the browser. */

const BYTE_ORDER_MARK = '\uFEFF'

async function isAscii(content: Blob) {
  const reader = content.stream().getReader()
  for (let piece = await reader.read(); !piece.done; piece = await reader.read())
    if (piece.value.some((byte) => byte > 0x7f)) return false
  return true
}

/** Excel reads a CSV file as UTF-8 only if it begins with a byte-order mark. ASCII needs none. */
export async function forExcel(csv: Blob) {
  return (await isAscii(csv)) ? csv : new Blob([BYTE_ORDER_MARK, csv], { type: 'text/csv' })
}

export async function download(content: Blob, title: string, extension: string) {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(extension === 'csv' ? await forExcel(content) : content)
  link.download = `${title.replace(/[^\p{L}\p{N}.-]+/gu, '_').slice(0, 120)}.${extension}`
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

export function downloadCanvas(canvas: HTMLCanvasElement, title: string) {
  canvas.toBlob((png) => png && download(png, title, 'png'))
}

/** A spreadsheet would run a text that begins like a formula, so that gets an apostrophe. */
export function csvField(value: unknown): string {
  if (Array.isArray(value)) return csvField(value.join(', '))
  if (typeof value !== 'string' || /^-?Infinity$/.test(value)) return String(value ?? '')
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value
  return /[",;\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export function downloadCsv(rows: unknown[][], title: string) {
  const lines = rows.map((row) => `${row.map(csvField).join(',')}\n`)
  return download(new Blob([lines.join('')], { type: 'text/csv' }), title, 'csv')
}
