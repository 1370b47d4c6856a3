<script setup lang="ts">
/** A run's name and note, as rows of the editor's grid, and whether they are saved. */
import { Check } from '@lucide/vue'
import { computed, onBeforeUnmount, shallowRef } from 'vue'
import { isSaved, useDrafts, type Draft, type TextField } from '@/state/drafts'
import { useNotebook } from '@/state/notebook'

const props = defineProps<{ run: string }>()
const [notebook, drafts] = [useNotebook(), useDrafts()]

/** The draft that was typed in last. Until its field is left, it stays even if the name passes. */
const latest = shallowRef<Draft>()

function draftOf(field: TextField) {
  if (latest.value?.isBeingEdited && latest.value.field === field) return latest.value
  return drafts.find(notebook.trainingOf(props.run)?.id, field)
}
const textOf = (field: TextField) => draftOf(field)?.text ?? notebook.of(props.run)[field]

function edit(field: TextField, event: Event) {
  const draft =
    draftOf(field) ?? drafts.begin(notebook.trainingOf(props.run)!, field, textOf(field))
  draft.isBeingEdited = true
  latest.value = draft
  const isComposing = event instanceof InputEvent && event.isComposing
  drafts.type(draft, (event.target as HTMLInputElement).value, isComposing)
}

function leave() {
  if (!latest.value?.isBeingEdited) return
  latest.value.isBeingEdited = false
  void drafts.save(latest.value)
}
onBeforeUnmount(leave) // Escape closes the sheet without leaving the field.

const savedRun = computed(() => latest.value && notebook.nameOf(latest.value.training))
const state = computed(() => {
  const all = [draftOf('label'), draftOf('note'), latest.value].filter((draft) => !!draft)
  if (all.some((draft) => draft.failure || draft.theirs !== undefined)) return 'unsaved'
  if (!all.every(isSaved)) return 'saving'
  if (!latest.value) return undefined
  return savedRun.value === props.run ? 'saved' : 'savedFor'
})
</script>

<template>
  <span class="muted">{{ $t('notes.label') }}</span>
  <input
    class="field"
    maxlength="200"
    :aria-label="$t('notes.label')"
    :placeholder="run"
    :value="textOf('label')"
    @input="edit('label', $event)"
    @compositionend="edit('label', $event)"
    @keydown.enter="leave"
    @blur="leave"
  />
  <span class="muted">{{ $t('notes.note') }}</span>
  <div>
    <textarea
      class="field"
      maxlength="10000"
      :aria-label="$t('notes.note')"
      :value="textOf('note')"
      @input="edit('note', $event)"
      @compositionend="edit('note', $event)"
      @blur="leave"
    />
    <p class="row" :class="state === 'unsaved' ? 'error' : 'muted'" aria-live="polite">
      <Check v-if="state?.startsWith('saved')" />
      {{ state && $t(`drafts.${state}`, [savedRun]) }}
    </p>
  </div>
</template>

<style scoped>
textarea.field {
  display: block;
  width: 100%;
  height: auto;
  min-height: 48px;
  padding-block: 4px;
  field-sizing: content;
  resize: vertical;
}
p.row {
  justify-content: flex-end;
  gap: 4px;
  min-height: 18px;
  margin-bottom: -4px;
  font-size: 12px;
}
</style>
