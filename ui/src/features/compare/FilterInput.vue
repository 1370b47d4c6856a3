<script setup lang="ts">
/** The filter's text, with its mistake underlined and named below it. */
import { CircleHelp, ListFilter } from '@lucide/vue'
import { refDebounced } from '@vueuse/core'
import { computed } from 'vue'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { useFilter } from '@/state/filter'
import { useCompareSettings } from './settings'

const EXAMPLES = {
  compare: 'learning_rate < 0.01 and optimizer == "Adam"',
  figure: 'best:eval/accuracy >= 0.9 or last:loss is nan',
  list: '0.1 <= dropout <= 0.3 and seed in [1, 2, 3]',
  text: 'name contains "sweep" and not tags contains "bad"',
  missing: '`odd name` is not missing',
}
/** A filter that is still being typed is wrong most of the time, which is no news. */
const TYPING_MS = 500

const filter = useFilter()
const settings = useCompareSettings()
const settled = refDebounced(
  computed(() => filter.where),
  TYPING_MS,
)
const refusal = computed(() => (settled.value === filter.where ? filter.refusal : undefined))
const parts = computed(() => {
  const mistake = refusal.value?.mistake
  if (!mistake) return undefined
  const characters = [...mistake.filter] // The server counts characters, not UTF-16 units.
  const cuts = [0, mistake.start, mistake.end, undefined]
  return [0, 1, 2].map((index) => characters.slice(cuts[index], cuts[index + 1]).join(''))
})
</script>

<template>
  <div class="filter">
    <label class="field row" :aria-invalid="!!refusal">
      <ListFilter class="muted" />
      <input
        v-model="settings.where"
        class="grow"
        :aria-label="$t('table.filter')"
        :aria-invalid="!!refusal"
        :placeholder="EXAMPLES.compare"
        spellcheck="false"
      />
      <PopoverPanel :title="$t('table.filter')">
        <template #trigger
          ><IconButton :icon="CircleHelp" :label="$t('table.filterHelp')"
        /></template>
        <div v-for="(example, name) in EXAMPLES" :key="name">
          <p class="muted">{{ $t(`filters.${name}`) }}</p>
          <code>{{ example }}</code>
        </div>
      </PopoverPanel>
    </label>
    <div v-if="refusal" class="mistake floating" role="alert">
      <pre
        v-if="parts"
      ><span>{{ parts[0] }}</span><mark>{{ parts[1] || ' ' }}</mark><span>{{ parts[2] }}</span></pre>
      <p class="error">{{ refusal.message }}</p>
    </div>
  </div>
</template>

<style scoped>
.filter {
  position: relative;
  flex: 1 1 380px;
}
.field {
  gap: 6px;
  padding-right: 0;
}
.field:has(input:focus) {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
.field[aria-invalid='true']:has(input:focus) {
  outline-color: var(--danger);
}
input {
  padding: 0;
  border: 0;
  outline: 0;
  background: none;
  font: 12px var(--mono);
}
.mistake {
  position: absolute;
  z-index: 10;
  top: 32px;
  max-width: 100%;
  padding: 6px 12px 7px 29px;
}
pre {
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
mark {
  background: var(--danger-soft);
  color: var(--danger);
  text-decoration: underline;
}
</style>
