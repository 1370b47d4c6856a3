<script setup lang="ts">
/** A column's name, which sorts by it, and its menu. */
import { ArrowDown, ArrowUp, EllipsisVertical, Pin } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import ActionMenu from '@/components/ActionMenu.vue'
import IconButton from '@/components/IconButton.vue'
import { toggled } from '@/lib/names'
import { useFilter } from '@/state/filter'
import type { Column } from '@/state/useColumns'
import { titleOf } from './layout'
import { isMetric, useCompareSettings } from './settings'

const props = defineProps<{ column: Column }>()
const { t } = useI18n()
const filter = useFilter()
const settings = useCompareSettings()

const direction = computed(() => settings.directionOf(props.column.name))
const isPinned = computed(() => settings.pinned.includes(props.column.name))
const caption = computed(() => {
  const { group, goal } = props.column
  return t(group === 'best' ? `columns.${goal ?? 'undecided'}` : `columns.${group}`)
})

const help = computed(() => {
  const { name, goal, goal_source } = props.column
  const direction = goal && `${t(`direction.${goal}`)}: ${t(`direction.${goal_source}`)}`
  return [name, isMetric(props.column) && direction, t('table.sortHelp')].filter(Boolean).join('\n')
})

const actions = computed(() => {
  const { name, group, goal } = props.column
  const tag = titleOf(props.column)
  const isObjective = filter.objective === tag
  return [
    {
      label: t(isPinned.value ? 'table.unpin' : 'scalars.pin'),
      run: () => (settings.pinned = toggled(settings.pinned, name)),
    },
    { label: t('table.hide'), run: () => (settings.flipped = toggled(settings.flipped, name)) },
    ...(['maximize', 'minimize'] as const)
      .filter((other) => isMetric(props.column) && other !== goal)
      .map((other) => ({
        label: t(`direction.${other}`),
        run: () => settings.setGoal(name, other),
      })),
    ['last', 'best', 'tail', 'best_step'].includes(group) && {
      label: t(isObjective ? 'table.noObjective' : 'table.objective'),
      run: () => (filter.objective = isObjective ? '' : tag),
    },
  ].filter((action) => !!action)
})
</script>

<template>
  <div class="heading">
    <button class="sorts" :title="help" @click="settings.cycleSort(column, $event.shiftKey)">
      <span class="caption row"><Pin v-if="isPinned" />{{ caption }}</span>
      <span class="name row">
        <component :is="direction === 'ascending' ? ArrowUp : ArrowDown" v-if="direction" />
        <span class="clipped">{{ titleOf(column) }}</span>
      </span>
    </button>
    <ActionMenu :actions>
      <IconButton :icon="EllipsisVertical" :label="$t('table.menu', [column.name])" />
    </ActionMenu>
  </div>
</template>

<style scoped>
.heading {
  position: relative;
}
.sorts {
  display: block;
  width: 100%;
}
.row {
  justify-content: flex-end;
  gap: 3px;
}
.caption {
  font-size: 11px;
  line-height: 14px;
}
.name {
  color: var(--text);
  font-weight: 550;
}
.sorts svg.lucide {
  width: 12px;
  height: 12px;
  color: var(--accent);
}
.icon-button {
  position: absolute;
  top: 3px;
  left: -9px;
  min-width: 18px;
  background: var(--surface);
}
@media (hover: hover) {
  .heading:not(:hover, :has(:focus-visible)) .icon-button:not([data-state='open']) {
    opacity: 0;
  }
}
</style>
