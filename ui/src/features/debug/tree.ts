/** A step's calls as the rows of a tree of scopes. */
import type { Schemas } from '@/api/client'

type Call = Schemas['ListedCall']

export interface Branch {
  label: string
  /** A scope's path, or a call's name. */
  path: string
  depth: number
  call?: Call
  children: Branch[]
  nonFinite: number
}

/** A scope stands where its first call ran, and its weights come after its calls. */
export function treeOf(calls: Call[]): Branch {
  const root: Branch = { label: '', path: '', depth: -1, children: [], nonFinite: 0 }
  const scopes = new Map<string, Branch>()
  const isWeight = (call: Call) => call.phase === 'weight'
  for (const call of [...calls.filter((one) => !isWeight(one)), ...calls.filter(isWeight)]) {
    let parent = root
    for (const label of call.scope ? call.scope.split('/') : []) {
      const path = parent.path ? `${parent.path}/${label}` : label
      if (!scopes.has(path)) {
        scopes.set(path, { label, path, depth: parent.depth + 1, children: [], nonFinite: 0 })
        parent.children.push(scopes.get(path)!)
      }
      parent = scopes.get(path)!
      parent.nonFinite += Number(!call.is_finite)
    }
    parent.children.push(leafOf(call, parent.depth + 1, shortName(call)))
  }
  return root
}

export const leafOf = (call: Call, depth = 0, label = call.name): Branch => ({
  ...{ label, depth, call },
  path: call.name,
  children: [],
  nonFinite: Number(!call.is_finite),
})

/** A name has its scope before it, with dots or with slashes. */
function shortName({ name, scope }: Call) {
  const isPrefixed = scope && name.replaceAll('.', '/').startsWith(`${scope.replaceAll('.', '/')}/`)
  return isPrefixed ? name.slice(scope.length + 1) : name
}

export const rowsOf = (branch: Branch, open: Set<string>): Branch[] =>
  branch.children.flatMap((one) => [
    one,
    ...(!one.call && open.has(one.path) ? rowsOf(one, open) : []),
  ])

/** A scope, and those around it. */
export const scopesAround = (scope: string) =>
  scope ? scope.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/')) : []
