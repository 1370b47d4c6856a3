import type { StorageLike } from '@vueuse/core'

function inMemory(): StorageLike {
  const items = new Map<string, string>()
  return {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
  }
}

function permitted(): StorageLike {
  try {
    return window.localStorage
  } catch {
    return inMemory()
  }
}

/** For personal choices. A browser may deny its own to a frame, such as a notebook's. */
export const storage = permitted()
