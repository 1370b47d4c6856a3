<script setup lang="ts">
/** What runs are grouped by: columns, a pattern for their names, or both. */
import { computed } from 'vue'
import { useFilter } from '@/state/filter'
import { useGrouping } from '@/state/grouping'
import { useSelection } from '@/state/selection'
import { useColumns } from '@/state/useColumns'
import ChoiceList from './ChoiceList.vue'

const selection = useSelection()
const filter = useFilter()
const grouping = useGrouping()
const { columns } = useColumns(() => filter.choice)

const GROUPS = ['parameter', 'run', 'trial', 'data', 'origin', 'pipeline']
const options = computed(() => {
  const fit = GROUPS.flatMap((wanted) =>
    columns.value.filter(({ group, differs }) => differs && group === wanted),
  )
  const names = fit
    .map(({ name }) => name)
    .filter((name) => !['run:name', 'run:began'].includes(name))
  return [...new Set([...names, ...selection.groupBy])]
})
</script>

<template>
  <ChoiceList v-model="selection.groupBy" :options :label="$t('table.searchColumns')" multiple />
  <label class="row" :title="$t('groups.patternHelp')">
    <span class="muted">{{ $t('groups.pattern') }}</span>
    <input
      v-model.lazy="selection.groupPattern"
      class="field grow"
      placeholder="(.*)/seed\d+"
      spellcheck="false"
    />
  </label>
  <p v-if="grouping.isOn && grouping.error" class="error" role="alert">{{ grouping.error }}</p>
</template>

<style scoped>
input {
  font-family: var(--mono);
  font-size: 12px;
}
p {
  max-width: 340px;
}
</style>
