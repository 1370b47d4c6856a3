<script setup lang="ts">
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import { useLinks } from '@/api/useLinks'
import { column } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { i18n } from '@/i18n'
import { formatCount } from '@/lib/format'

defineProps<{ graph: Schemas['GraphChange'] }>()
const target = useLinks()

const { t } = i18n.global
const columns = () => [
  column('name', 'text', { title: t('diff.name') }),
  column('type', 'text', { title: t('diffColumns.type') }),
  column('status', 'text', {
    title: t('diffColumns.status'),
    text: (one) => t(`diffStatuses.${one}`),
  }),
  column('change', 'text', { title: t('diff.difference') }),
]
</script>

<template>
  <LocalTable class="nodes" :title="$t('tabs.graph')" :columns="columns()" :rows="graph.nodes">
    <template #controls>
      <h3>{{ $t('tabs.graph') }}</h3>
      <span class="muted">{{ $t('diff.othersSame', [formatCount(graph.unchanged)]) }}</span>
      <RouterLink class="link" :to="target(graph.link)">{{ $t('findings.show') }}</RouterLink>
    </template>
  </LocalTable>
</template>

<style scoped>
.nodes {
  max-height: 320px;
}
</style>
