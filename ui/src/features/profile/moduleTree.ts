/** Modules as a tree, as a flame graph and as the rows of a table. */
import type { Schemas } from '@/api/client'

export type Measure = 'device_ns' | 'host_ns'
export type Node = Schemas['Module'] & { children: Node[] }

export interface Flame {
  node: Node
  depth: number
  /** Shares of the width. */
  left: number
  width: number
}

const NARROWEST = 0.002

/** The root stands for the whole profile, and has an empty path. */
export function treeOf(modules: Schemas['Module'][], name: string): Node {
  const empty = {
    path: '',
    parent: null,
    is_operator: false,
    host_ns: 0,
    device_ns: 0,
    backward_ns: 0,
  }
  const root: Node = { ...empty, name, children: [] }
  const nodes = modules.map((module): Node => ({ ...module, children: [] }))
  for (const node of nodes) (node.parent === null ? root : nodes[node.parent]).children.push(node)
  for (const key of ['host_ns', 'device_ns', 'backward_ns'] as const)
    root[key] = root.children.reduce((sum, child) => sum + child[key], 0)
  return root
}

/** The scopes from the root down to a path, as far as the tree has them. */
export function ancestry(root: Node, path: string): Node[] {
  const next = root.children.find(
    (child) => !child.is_operator && `${path}/`.startsWith(`${child.path}/`),
  )
  return [root, ...(next ? ancestry(next, path) : [])]
}

const byTime = (nodes: Node[], measure: Measure) =>
  nodes.toSorted((a, b) => b[measure] - a[measure])

export function flames(top: Node, measure: Measure): Flame[] {
  const found: Flame[] = []
  function visit(node: Node, depth: number, left: number) {
    const width = node[measure] / top[measure]
    if (!(width >= NARROWEST)) return
    found.push({ node, depth, left, width })
    for (const child of byTime(node.children, measure)) {
      visit(child, depth + 1, left)
      left += child[measure] / top[measure]
    }
  }
  visit(top, 0, 0)
  return found
}

/** A scope is open at first if it holds a third of the time. `toggled` has the exceptions, or opens all. */
export function rowsOf(top: Node, measure: Measure, toggled: Set<string> | 'all') {
  const rows: (Node & { depth: number; isOpen: boolean; share: number })[] = []
  function visit(node: Node, depth: number) {
    const share = node[measure] / (top[measure] || 1)
    const isWanted = toggled === 'all' || share > 1 / 3 !== toggled.has(node.path)
    const isOpen = !node.is_operator && isWanted
    rows.push({ ...node, depth, isOpen, share })
    if (isOpen) for (const child of byTime(node.children, measure)) visit(child, depth + 1)
  }
  for (const child of byTime(top.children, measure)) visit(child, 0)
  return rows
}
