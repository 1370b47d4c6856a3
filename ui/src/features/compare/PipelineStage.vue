<script setup lang="ts">
/** A dataset operator, to the right of those that feed it. */
import { MoveRight } from '@lucide/vue'
import type { Schemas } from '@/api/client'
import { cellText, type Cell } from '@/lib/cells'

defineProps<{ stage: Schemas['Stage'] }>()

const isSet = (value: unknown) => value !== null && !(Array.isArray(value) && !value.length)
const asText = (value: unknown): string =>
  Array.isArray(value)
    ? value.map(asText).join(', ')
    : typeof value === 'object'
      ? JSON.stringify(value)
      : cellText(value as Cell)
const listed = ({ parameters }: Schemas['Stage']) =>
  Object.entries(parameters)
    .filter(([, value]) => isSet(value))
    .map(([name, value]) => [name, asText(value)])
</script>

<template>
  <div class="stage">
    <template v-if="stage.inputs.length">
      <div class="inputs" :class="{ several: stage.inputs.length > 1 }">
        <PipelineStage v-for="(input, index) in stage.inputs" :key="index" :stage="input" />
      </div>
      <MoveRight class="arrow muted" />
    </template>
    <section :aria-label="stage.name">
      <div
        v-for="(part, index) in [stage, ...stage.parts]"
        :key="index"
        :class="index ? 'part' : 'own'"
      >
        <h3>{{ part.name }}</h3>
        <p v-for="[name, text] in listed(part)" :key="name" class="row" :title="text">
          <span class="muted">{{ name }}</span><span class="value clipped grow">{{ text }}</span>
        </p>
      </div>
    </section>
  </div>
</template>

<style scoped>
.stage {
  display: flex;
  align-items: center;
  justify-content: flex-end;
}
.inputs {
  display: grid;
  gap: 12px;
}
.several {
  padding-right: 12px;
  border-right: 1.5px solid var(--muted);
  border-radius: 0 10px 10px 0;
}
svg.lucide.arrow {
  width: 22px;
  height: 22px;
  margin: 0 8px;
  stroke-width: 1.5;
}
section {
  display: flex;
  flex: none;
  align-items: flex-start;
  gap: 6px;
  padding: 6px;
  border: 1px solid var(--border);
  border-radius: 8px;
  font-size: 12px;
}
section > div {
  max-width: 280px;
  padding: 3px 8px 5px;
  border-radius: 5px;
}
.own h3 {
  color: var(--accent);
  font-size: 13px;
}
.part {
  background: var(--hover);
}
.value {
  flex-basis: auto;
  text-align: right;
}
</style>
