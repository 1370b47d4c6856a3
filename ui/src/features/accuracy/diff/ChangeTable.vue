<script setup lang="ts">
/** The named values that differ: settings, packages or the environment. */
import type { Schemas } from '@/api/client'
import { column } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { i18n } from '@/i18n'
import { formatCount } from '@/lib/format'

defineProps<{ section: Schemas['DiffSection'] }>()

const columns = () =>
  ['name', 'target', 'golden'].map((key) =>
    column(key, 'text', { title: i18n.global.t(`diff.${key}`), text: String }),
  )
</script>

<template>
  <LocalTable
    class="changes"
    :title="$t(`diffSections.${section.name}`)"
    :columns="columns()"
    :rows="section.changes"
  >
    <template #controls>
      <h3>{{ $t(`diffSections.${section.name}`) }}</h3>
      <span class="muted">{{ $t('diff.othersSame', [formatCount(section.same)]) }}</span>
    </template>
  </LocalTable>
</template>

<style scoped>
.changes {
  max-height: 420px;
}
/* Two long values, such as commands, may differ only at their ends. */
.changes :deep(table.listing td.text) {
  width: 37%;
  max-width: 0;
  overflow-wrap: anywhere;
  white-space: normal;
}
.changes :deep(table.listing td.text:first-child) {
  width: 26%;
}
</style>
