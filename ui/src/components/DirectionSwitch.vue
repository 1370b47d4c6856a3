<script setup lang="ts">
/** Which way a metric is better, how that is known, and the switch that changes it. */
import type { Schemas } from '@/api/client'
import SegmentedControl from './SegmentedControl.vue'

export type Direction = Pick<Schemas['Column'], 'goal' | 'goal_source'>
export type Goal = NonNullable<Direction['goal']>

defineProps<{ direction: Direction }>()
defineEmits<{ choose: [goal: Goal] }>()
</script>

<template>
  <span class="direction row">
    <SegmentedControl
      :model-value="direction.goal ?? ''"
      :label="$t('direction.label')"
      :choices="['maximize', 'minimize']"
      names="direction"
      @update:model-value="$emit('choose', $event as Goal)"
    />
    <span :class="direction.goal ? 'muted' : 'chip warning'">
      {{ $t(`direction.${direction.goal_source}`) }}
    </span>
  </span>
</template>

<style scoped>
.direction {
  flex: none;
  white-space: nowrap;
}
</style>
