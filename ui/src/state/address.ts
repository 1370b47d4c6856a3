import { useDebounceFn } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, shallowReactive, watch, type Ref, type WritableComputedRef } from 'vue'
import { useRouter, type LocationQuery, type RouteLocation } from 'vue-router'

/** Browsers ignore an address that changes too often, as it would under a dragged slider. */
const WRITE_DELAY_MS = 120
/** Changes that follow each other more closely, as in typing, are one step of the Back button. */
const HISTORY_PAUSE_MS = 800

/** The query of the address. Everything that a copied link must restore lives here. */
export const useAddress = defineStore('address', () => {
  const router = useRouter()
  const values = shallowReactive(new Map<string, string[]>())
  const query = computed(() => Object.fromEntries(values))
  let writes = 0
  let lastWrite = -Infinity

  /** Another tab whose code is still loading. A write would cancel the way there. */
  let awaited: RouteLocation | undefined
  const settle = (to: RouteLocation) => void (to === awaited && (awaited = undefined))
  router.beforeEach((to, from) => void (awaited = to.path === from.path ? undefined : to))
  router.afterEach(settle)
  router.onError((_, to) => settle(to))

  function assign(name: string, texts: string[]) {
    if (!texts.length) values.delete(name)
    else if (JSON.stringify(values.get(name)) !== JSON.stringify(texts)) values.set(name, texts)
  }

  function read(from: LocationQuery) {
    for (const name of new Set([...values.keys(), ...Object.keys(from)])) {
      const texts = Object.hasOwn(from, name) ? [from[name]].flat() : []
      assign(
        name,
        texts.map((text) => text ?? ''),
      )
    }
  }

  async function flush() {
    if (awaited) return
    writes++
    const replace = performance.now() - lastWrite < HISTORY_PAUSE_MS
    lastWrite = performance.now()
    await router.push({ query: query.value, replace })
    writes--
  }
  const flushSoon = useDebounceFn(flush, WRITE_DELAY_MS)

  /** What is set next completes the address, and is no step of the Back button. */
  const amend = () => void (lastWrite = performance.now())

  function set(name: string, texts: string[]) {
    assign(name, texts)
    void flushSoon()
  }

  /** The query without the parameters whose names begin so. */
  const without = (prefix: string) =>
    Object.fromEntries([...values].filter(([name]) => !name.startsWith(prefix)))

  /** A place in a tab. Of that tab's present settings, only the `lasting` ones are kept. */
  function placeIn(tab: string, lasting: string[], settings: object) {
    const kept = lasting.map((name) => [name, values.get(`${tab}.${name}`)])
    const own = Object.entries({ ...Object.fromEntries(kept), ...settings })
    const named = own.flatMap(([name, value]) =>
      value === undefined ? [] : [[`${tab}.${name}`, value]],
    )
    return { path: `/${tab}`, query: { ...without(`${tab}.`), ...Object.fromEntries(named) } }
  }

  watch(router.currentRoute, (route) => writes || read(route.query), {
    immediate: true,
    flush: 'sync',
  })
  return { values, query, without, placeIn, amend, set, flush }
})

/** A parameter as a ref. `decode` must cope with anything, since people edit addresses. */
function parameter<T>(
  name: string,
  decode: (texts: string[]) => T,
  encode: (value: T) => string[],
) {
  const address = useAddress()
  return computed({
    get: () => decode(address.values.get(name) ?? []),
    set: (value) => address.set(name, encode(value)),
  }) as WritableComputedRef<T>
}

export const listParameter = (name: string) =>
  parameter<string[]>(
    name,
    (texts) => texts,
    (texts) => texts,
  )

export const textParameter = (name: string) =>
  parameter<string>(
    name,
    ([text]) => text ?? '',
    (text) => (text ? [text] : []),
  )

export const flagParameter = (name: string) =>
  parameter<boolean>(
    name,
    ([text]) => text === '1',
    (isOn) => (isOn ? ['1'] : []),
  )

/** One of some choices, of which the first is the default. */
export const choiceParameter = <const T extends string>(name: string, choices: readonly T[]) =>
  parameter<T>(
    name,
    ([text]) => choices.find((choice) => choice === text) ?? choices[0],
    (choice) => (choice === choices[0] ? [] : [choice]),
  )

/** A choice that gives way to the first on offer while it is not among them. */
export const offeredChoice = <T>(chosen: Ref<T>, offered: Ref<T[]>) =>
  computed({
    get: () => (offered.value.includes(chosen.value) ? chosen.value : offered.value[0]),
    set: (choice) => (chosen.value = choice),
  })

const finite = (text?: string) => (text && Math.abs(Number(text)) < 1e19 ? Number(text) : undefined)

export const optionalNumberParameter = (name: string) =>
  parameter<number | undefined>(
    name,
    ([text]) => finite(text),
    (value) => (value === undefined ? [] : [String(value)]),
  )

export const numberParameter = (name: string, fallback: number, least: number, most: number) =>
  parameter<number>(
    name,
    ([text]) => Math.min(Math.max(finite(text) ?? fallback, least), most),
    (value) => (value === fallback ? [] : [String(value)]),
  )

export const rangeParameter = (name: string) =>
  parameter<[number, number] | undefined>(
    name,
    ([text]) => {
      const [low, high] = (text ?? '').split('~').map(finite)
      return low !== undefined && high !== undefined && low < high ? [low, high] : undefined
    },
    (range) => (range ? [range.join('~')] : []),
  )

/** A list of JSON values. Those that are not of the expected form are passed over. */
export const jsonListParameter = <T>(name: string, isValid: (value: unknown) => value is T) =>
  parameter<T[]>(
    name,
    (texts) => texts.map(parsed).filter(isValid),
    (items) => items.map((item) => JSON.stringify(item)),
  )

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
