<script setup lang="ts">
import { Focus, Info, Stethoscope, TriangleAlert } from '@lucide/vue'
import { computed } from 'vue'
import ClippedName from '@/components/ClippedName.vue'
import IconButton from '@/components/IconButton.vue'
import { ruleTitle } from '@/lib/findings'
import { textParameter } from '@/state/address'
import { useAppearance } from '@/state/appearance'
import { useFindings } from '@/state/findings'
import { useNotebook } from '@/state/notebook'
import { useSelection } from '@/state/selection'
import { useServer, type Run } from '@/state/server'

const props = defineProps<{ run: Run }>()
const server = useServer()
const selection = useSelection()
const appearance = useAppearance()
const notebook = useNotebook()
const findings = useFindings()
const story = computed(() => findings.gravest.get(props.run.name))
const details = textParameter('details')

// Names differ at their end, so it is the folders before it that give way.
const label = computed(() => notebook.labelOf(props.run.name))
const split = computed(() => label.value.lastIndexOf('/') + 1)
</script>

<template>
  <div class="run row" :class="{ waiting: !run.is_loaded || notebook.archived.has(run.name) }">
    <label class="row grow" :title="run.name">
      <input
        type="checkbox"
        :aria-label="run.name"
        :checked="selection.has(run.name)"
        :style="{ color: appearance.colorOf(run.name) }"
        @change="selection.toggle(run.name)"
      />
      <span class="name">
        <span class="folders clipped muted">{{ label.slice(0, split) }}</span>
        <ClippedName :name="label.slice(split)" />
      </span>
      <span v-if="server.isLive(run)" class="live chip">{{ $t('runs.live') }}</span>
    </label>
    <IconButton
      class="quiet"
      :icon="Focus"
      :label="$t('runs.only')"
      @click="selection.choose([run.name])"
    />
    <IconButton
      v-if="story"
      :class="story.severity === 'error' ? 'grave' : 'problem'"
      :icon="Stethoscope"
      :label="ruleTitle(story.rule)"
      @click="details = run.name"
    />
    <IconButton
      :class="run.diagnostic_count ? 'problem' : 'quiet'"
      :icon="run.diagnostic_count ? TriangleAlert : Info"
      :label="run.diagnostic_count ? $t('runs.problems', run.diagnostic_count) : $t('runs.details')"
      @click="details = run.name"
    />
  </div>
</template>

<style scoped>
.run.row {
  gap: 0;
  height: 30px;
  padding: 0 2px 0 6px;
  border-radius: 6px;
}
.run:hover {
  background: var(--hover);
}
label {
  height: 100%;
  cursor: pointer;
}
input {
  flex: none;
  width: 14px;
  height: 14px;
  border: 2px solid;
  border-radius: 4px;
  appearance: none;
  cursor: pointer;
}
input:checked {
  background: currentcolor
    url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 10 10'%3E%3Cpath d='M1.5 5.200l2.500 2.400 4.500-5' fill='none' stroke='white' stroke-width='1.800' stroke-linecap='round' stroke-linejoin='round'/%3E%3C/svg%3E");
}
input:focus-visible {
  outline-offset: 1px;
}
.name {
  display: flex;
  min-width: 0;
}
.folders {
  flex-shrink: 1000;
}
.waiting .name {
  opacity: 0.55;
}
.live {
  padding: 0;
  background: none;
  color: var(--good);
}
.live::before {
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: currentcolor;
  content: '';
}
.problem {
  color: var(--warning);
}
.icon-button.grave {
  color: var(--danger);
}
@media (hover: hover) {
  .run:not(:hover, :has(:focus-visible)) .quiet {
    width: 0;
    min-width: 0;
    opacity: 0;
  }
}
</style>
