import { useDebounceFn } from '@vueuse/core'
import { defineStore } from 'pinia'
import { markRaw, reactive, shallowRef, watch } from 'vue'
import { isConflict, Refusal } from '@/api/client'
import { i18n } from '@/i18n'
import { EditHistory } from '@/lib/editHistory'
import { storage } from '@/lib/storage'
import { useNotebook, type Training } from './notebook'
import { useServer } from './server'
import { useUndo } from './undo'

export type TextField = 'label' | 'note'

/** What the browser keeps of a draft until the server has it. */
interface StoredDraft {
  key: string
  training: Training
  field: TextField
  /** The server's text that this one replaces. */
  base: string
  text: string
  /** The last text that was sent without an answer. The server may have it. */
  sent?: string
}

export interface Draft extends StoredDraft {
  /** Of what was typed. A text that comes from Undo or from a conflict has none. */
  history?: EditHistory
  isBeingEdited?: boolean
  isSaving?: boolean
  /** Somebody else saved this text meanwhile. */
  theirs?: string
  /** Why the last attempt failed. Unless it `isFinal`, each poll brings another. */
  failure?: { message: string; isFinal: boolean }
}

const TYPING_MS = 600

const newKey = () => `${Date.now()} ${Math.random()}`

export const isSaved = (draft: Draft) =>
  draft.text === draft.base && draft.sent === undefined && draft.theirs === undefined

/** Notes and labels that are being typed, or that the server does not have yet. */
export const useDrafts = defineStore('drafts', () => {
  const [server, notebook, undo] = [useServer(), useNotebook(), useUndo()]
  const all = shallowRef<Draft[]>([])

  const storageKey = () => `mindinsight.drafts:${server.status?.base_dir}`

  function readStorage(): Record<string, StoredDraft> {
    try {
      return JSON.parse(storage.getItem(storageKey()) ?? '{}')
    } catch {
      return {}
    }
  }

  /** All tabs share the storage, so this touches only one draft, and no later text of another tab. */
  function store(draft: Draft, lastStoredText = draft.text) {
    const drafts = readStorage()
    if (drafts[draft.key] && drafts[draft.key].text !== lastStoredText) {
      if (draft.text === lastStoredText) return
      draft.key = newKey() // Both tabs have gone on typing.
    }
    const { key, training, field, base, text, sent } = draft
    if (isSaved(draft)) delete drafts[key]
    else drafts[key] = { key, training, field, base, text, sent }
    try {
      storage.setItem(storageKey(), JSON.stringify(drafts))
    } catch {
      // The storage is full. The draft still lasts as long as the page.
    }
  }

  function add(stored: StoredDraft) {
    const draft: Draft = reactive({ ...stored, history: markRaw(new EditHistory(stored.base)) })
    all.value = [...all.value, draft]
    return draft
  }

  const find = (trainingId: string | undefined, field: TextField) =>
    all.value.find((draft) => draft.training.id === trainingId && draft.field === field)

  const begin = (training: Training, field: TextField, base: string) =>
    add({ key: newKey(), training, field, base, text: base })

  function setText(draft: Draft, text: string) {
    const lastText = draft.text
    draft.text = text
    draft.failure &&= { ...draft.failure, isFinal: false }
    store(draft, lastText)
    void saveSoon()
  }

  /** `isComposing` while an input method shows letters that it is going to replace. */
  function type(draft: Draft, text: string, isComposing: boolean) {
    draft.history ??= markRaw(new EditHistory(draft.text))
    if (!isComposing) draft.history.record(text)
    setText(draft, text)
  }

  async function send(draft: Draft) {
    const { text, field, sent: unanswered } = draft
    draft.sent = text
    store(draft)
    try {
      const change = { [field]: text, expected: { [field]: draft.base } }
      const [run] = await notebook.annotate([draft.training], change)
      Object.assign(draft, { base: text, sent: undefined, failure: undefined })
      draft.training.run = run
    } catch (failure) {
      if (isConflict(failure)) {
        const stored = failure.stored[field]
        Object.assign(draft, { sent: undefined, failure: undefined })
        if (stored === unanswered) draft.base = stored
        else draft.theirs = stored
      } else if (failure instanceof Refusal) {
        const isFinal = failure.status < 500 && !server.status?.is_loading
        draft.failure = { message: failure.message, isFinal }
      } else {
        draft.failure = { message: '', isFinal: false }
      }
    }
    store(draft)
  }

  async function save(draft: Draft) {
    if (draft.isSaving || draft.failure?.isFinal) return
    draft.isSaving = true
    while (!isSaved(draft) && draft.theirs === undefined) {
      await send(draft)
      if (draft.failure) break
    }
    draft.isSaving = false
    if (isSaved(draft) && !draft.isBeingEdited) finish(draft)
  }

  const saveSoon = useDebounceFn(() => all.value.forEach(save), TYPING_MS)

  function finish(draft: Draft) {
    if (!all.value.includes(draft)) return
    all.value = all.value.filter((other) => other !== draft)
    const versions = [...(draft.history?.lostVersions(draft.text) ?? []), draft.text]
    for (let index = 1; index < versions.length; index++) {
      const [earlier, later] = [versions[index - 1], versions[index]]
      offerText(draft, earlier, later, later ? 'Changed' : 'Removed')
    }
  }

  /** Undoing makes a new draft, which is checked for conflicts as any other. */
  function offerText(draft: Draft, text: string, base: string, what: 'Changed' | 'Removed') {
    const { training, field } = draft
    undo.offer(i18n.global.t(`undo.${field}${what}`, [training.run]), () => {
      const restored = begin(training, field, base)
      restored.history = undefined
      setText(restored, text)
      return save(restored)
    })
  }

  /** Ends a conflict with one of the two texts, or with both. Dropping one can be undone. */
  function resolve(draft: Draft, keep: 'mine' | 'theirs' | 'both') {
    const [mine, theirs] = [draft.text, draft.theirs!]
    const both = [theirs, mine].filter(Boolean).join('\n\n')
    Object.assign(draft, { base: theirs, theirs: undefined, history: undefined })
    setText(draft, { mine, theirs, both }[keep])
    undo.ignoreSecondClick()
    if (keep !== 'both') offerText(draft, keep === 'mine' ? theirs : mine, draft.text, 'Removed')
    return save(draft)
  }

  /** Gives up a draft that the server refuses. */
  function discard(draft: Draft) {
    const { text, base } = draft
    Object.assign(draft, { sent: undefined, failure: undefined, history: undefined })
    setText(draft, base)
    undo.ignoreSecondClick()
    offerText(draft, text, base, 'Removed')
    return save(draft)
  }

  // What an earlier page left unsaved.
  watch(
    () => server.status?.base_dir,
    (folder) => {
      if (!folder) return
      all.value = []
      Object.values(readStorage()).map(add).forEach(save)
    },
    { immediate: true },
  )
  watch(
    () => server.status,
    () => all.value.filter((draft) => draft.failure).forEach(save),
  )

  return { all, find, begin, type, save, resolve, discard }
})
