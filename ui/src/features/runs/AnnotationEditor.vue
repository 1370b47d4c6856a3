<script setup lang="ts">
/** Edits what is said about some runs. Each field is stored when it is left. */
import { Archive, ArchiveRestore, X } from '@lucide/vue'
import { computed, onBeforeUnmount, ref } from 'vue'
import { PALETTES } from '@/lib/colors'
import { useNotebook, type Change } from '@/state/notebook'

const props = defineProps<{ runs: string[] }>()
const notebook = useNotebook()

const said = computed(() => props.runs.map(notebook.of))
const tags = computed(() => [...new Set(said.value.flatMap((one) => one.tags))])
const isArchived = computed(() => said.value.every((one) => one.archived))
const hasColor = (color: string) => said.value.every((one) => one.color === color)
const change = (fields: Change) => notebook.annotate(props.runs, fields)

/** What is being typed. The page draws itself anew with each write of a live run. */
const drafts = ref<{ label?: string; note?: string }>({})
const newTag = ref('')
const typed = (event: Event) => (event.target as HTMLInputElement).value

async function store() {
  const sent = { ...drafts.value }
  if (!Object.keys(sent).length) return
  await change(sent)
  for (const name of ['label', 'note'] as const)
    if (!notebook.error && drafts.value[name] === sent[name]) delete drafts.value[name]
}
onBeforeUnmount(store) // Escape closes the sheet without leaving the field.

async function addTags() {
  const add_tags = newTag.value.split(',').filter((tag) => tag.trim())
  newTag.value = ''
  if (add_tags.length) await change({ add_tags })
}
</script>

<template>
  <fieldset
    class="pairs"
    :disabled="notebook.isReadOnly"
    :title="notebook.isReadOnly ? $t('notes.readOnly') : undefined"
  >
    <template v-if="runs.length === 1">
      <span class="muted">{{ $t('notes.label') }}</span>
      <input
        class="field"
        maxlength="200"
        :aria-label="$t('notes.label')"
        :placeholder="runs[0]"
        :value="drafts.label ?? said[0].label"
        @input="drafts.label = typed($event)"
        @change="store"
      />
      <span class="muted">{{ $t('notes.note') }}</span>
      <textarea
        class="field"
        maxlength="10000"
        :aria-label="$t('notes.note')"
        :value="drafts.note ?? said[0].note"
        @input="drafts.note = typed($event)"
        @change="store"
      />
    </template>
    <span class="muted">{{ $t('notes.tags') }}</span>
    <div class="row wraps">
      <button
        v-for="tag in tags"
        :key="tag"
        class="chip accent"
        :aria-label="$t('notes.removeTag', [tag])"
        @click="change({ remove_tags: [tag] })"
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
        @click="change({ color: hasColor(color) ? '' : color })"
      />
      <span class="grow" />
      <button class="button" @click="change({ archived: !isArchived })">
        <component :is="isArchived ? ArchiveRestore : Archive" />
        {{ $t(isArchived ? 'notes.restore' : 'notes.archive') }}
      </button>
    </div>
  </fieldset>
  <p v-if="notebook.error" class="error" role="alert">{{ notebook.error }}</p>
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
textarea.field {
  height: auto;
  min-height: 48px;
  padding-block: 4px;
  field-sizing: content;
  resize: vertical;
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
