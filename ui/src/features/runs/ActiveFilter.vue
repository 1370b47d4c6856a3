<script setup lang="ts">
/** The filter and the brushes that are in force, each with a way to lift it. */
import { X } from '@lucide/vue'
import { useI18n } from 'vue-i18n'
import { describe, type Brush } from '@/lib/brushes'
import { useFilter } from '@/state/filter'
import { useUndo } from '@/state/undo'

defineProps<{ brushesOnly?: boolean }>()
const [filter, undo, { t }] = [useFilter(), useUndo(), useI18n()]

const liftFilter = (where: string) =>
  undo.perform(t('undo.filter', [where]), () => {
    filter.where = ''
    return () => (filter.where = where)
  })

function liftBrush(brush: Brush) {
  const others = () => filter.brushes.filter(({ column }) => column !== brush.column)
  return undo.perform(t('undo.filter', [describe(brush)]), () => {
    filter.brushes = others()
    return () => (filter.brushes = [...others(), brush])
  })
}
</script>

<template>
  <div v-if="brushesOnly ? filter.brushes.length : filter.isActive" class="active">
    <button
      v-if="filter.where && !brushesOnly"
      class="chip"
      :class="filter.refusal ? 'danger' : 'accent'"
      :title="filter.refusal?.message ?? filter.where"
      :aria-label="$t('table.lift', [filter.where])"
      @click="liftFilter(filter.where)"
    >
      <span class="clipped">{{ filter.where }}</span><X />
    </button>
    <button
      v-for="brush in filter.brushes"
      :key="brush.column"
      class="chip accent"
      :title="describe(brush)"
      :aria-label="$t('table.lift', [describe(brush)])"
      @click="liftBrush(brush)"
    >
      <span class="clipped">{{ describe(brush) }}</span><X />
    </button>
  </div>
</template>

<style scoped>
.active {
  display: flex;
  flex-wrap: wrap;
  gap: 4px;
  min-width: 0;
}
.chip {
  max-width: min(100%, 280px);
}
</style>
