import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Plugin } from 'vite'

/** The font and the layout worker are in the bundle as files, and so appear in no chunk. */
const IN_FILES = ['@fontsource-variable/inter', '@dagrejs/dagre', '@dagrejs/graphlib'].map(
  (name) => `node_modules/${name}`,
)

/** Writes the licence of each package whose code is in the bundle. */
export function notices(target: string): Plugin {
  return {
    name: 'mindinsight:notices',
    apply: 'build',
    generateBundle(_, bundle) {
      const folders = Object.values(bundle)
        .flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []))
        .flatMap((id) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? [])
      const texts = new Set([...new Set([...folders, ...IN_FILES])].map(notice).sort())
      const intro = 'The built page in mindinsight/server/static contains these packages.\n'
      writeFileSync(target, [intro, ...texts].join(`\n${'='.repeat(80)}\n`))
    },
  }
}

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const file = readdirSync(folder)
    .sort()
    .find((entry) => /^licen[cs]e/i.test(entry))
  const text = file
    ? readFileSync(join(folder, file), 'utf8')
    : 'The package holds no licence text.'
  return `${name} ${version} (${license})\n\n${text.replaceAll('\r\n', '\n').trim()}\n`
}
