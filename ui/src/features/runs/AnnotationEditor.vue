<script setup lang="ts">
/** Edits what is said about some runs. Texts are saved as they are typed. */
import { Archive, ArchiveRestore, X } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import { PALETTES } from '@/lib/colors'
import { useNotebook, type Change, type Training } from '@/state/notebook'
import { useNotices } from '@/state/notices'
import { useUndo } from '@/state/undo'
import AnnotationTexts from './AnnotationTexts.vue'

const props = defineProps<{ runs: string[] }>()
const [notebook, notices, undo, { t }] = [useNotebook(), useNotices(), useUndo(), useI18n()]

const trainings = computed(() => props.runs.flatMap((run) => notebook.trainingOf(run) ?? []))
const said = computed(() => props.runs.map(notebook.of))
const tags = computed(() => [...new Set(said.value.flatMap((one) => one.tags))])
const isArchived = computed(() => said.value.every((one) => one.archived))
const hasColor = (color: string) => said.value.every((one) => one.color === color)
const newTag = ref('')

/** Changes all runs. `inverse` gives the change that restores one, if it loses something. */
function change(
  message: string,
  fields: Change,
  inverse: (old: Schemas['Annotation']) => Change | undefined,
) {
  const restorations = new Map<string, Training[]>()
  for (const training of trainings.value) {
    const restoration = JSON.stringify(inverse(notebook.of(training.run)))
    if (!restoration) continue
    if (!restorations.has(restoration)) restorations.set(restoration, [])
    restorations.get(restoration)!.push(training)
  }
  async function restore() {
    for (const [restoration, group] of restorations)
      await notebook.annotate(group, JSON.parse(restoration))
  }
  return undo.perform(message, async () => {
    await notebook.annotate(trainings.value, fields)
    return restorations.size ? restore : undefined
  })
}

const removeTag = (tag: string) =>
  change(t('undo.tag', [tag]), { remove_tags: [tag] }, (old) =>
    old.tags.includes(tag) ? { add_tags: [tag] } : undefined,
  )

const setColor = (color: string) =>
  change(t('undo.color'), { color }, (old) => (old.color ? { color: old.color } : undefined))

const setArchived = (archived: boolean) =>
  change(t('undo.archived', props.runs.length), { archived }, (old) =>
    archived && !old.archived ? { archived: false } : undefined,
  )

async function addTags() {
  const typed = newTag.value
  const add_tags = typed.split(',').filter((tag) => tag.trim())
  newTag.value = ''
  if (!add_tags.length) return
  const isSaved = await notices.attempt(() => notebook.annotate(trainings.value, { add_tags }))
  if (!isSaved) newTag.value ||= typed
}
</script>

<template>
  <fieldset
    class="pairs"
    :disabled="notebook.isReadOnly || trainings.length < runs.length"
    :title="notebook.isReadOnly ? $t('notes.readOnly') : undefined"
  >
    <AnnotationTexts v-if="runs.length === 1" :key="runs[0]" :run="runs[0]" />
    <span class="muted">{{ $t('notes.tags') }}</span>
    <div class="row wraps">
      <button
        v-for="tag in tags"
        :key="tag"
        class="chip accent"
        :aria-label="$t('notes.removeTag', [tag])"
        @click="removeTag(tag)"
      >
        {{ tag }}<X />
      </button>
      <input
        v-model="newTag"
        class="field grow"
        :aria-label="$t('notes.addTag')"
        :placeholder="$t('notes.addTag')"
        @change="addTags"
      />
    </div>
    <span class="muted">{{ $t('notes.color') }}</span>
    <div class="row wraps">
      <button
        v-for="color in PALETTES.light"
        :key="color"
        class="color"
        :style="{ color }"
        :aria-label="color"
        :aria-pressed="hasColor(color)"
        @click="setColor(hasColor(color) ? '' : color)"
      />
      <span class="grow" />
      <button class="button" @click="setArchived(!isArchived)">
        <component :is="isArchived ? ArchiveRestore : Archive" />
        {{ $t(isArchived ? 'notes.restore' : 'notes.archive') }}
      </button>
    </div>
  </fieldset>
</template>

<style scoped>
fieldset.pairs {
  grid-template-columns: 70px minmax(330px, 1fr);
  gap: 8px 12px;
  align-items: baseline;
  min-width: 0;
  margin: 0;
  padding: 0;
  border: 0;
}
.wraps {
  flex-wrap: wrap;
  gap: 5px;
}
.wraps .field {
  min-width: 110px;
}
.color {
  width: 16px;
  height: 16px;
  border-radius: 50%;
  background: currentcolor;
}
.color[aria-pressed='true'] {
  box-shadow:
    0 0 0 2px var(--surface),
    0 0 0 3.5px currentcolor;
}
</style>
