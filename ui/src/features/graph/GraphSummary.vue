<script setup lang="ts">
import type { Schemas } from '@/api/client'
import DiagnosticList from '@/components/DiagnosticList.vue'
import { formatCount } from '@/lib/format'
import CostFigures from './CostFigures.vue'
import { useGraphSettings } from './settings'

defineProps<{ answer: Schemas['GraphPicture'] }>()
const settings = useGraphSettings()
</script>

<template>
  <h2>{{ answer.summary.name }}</h2>
  <DiagnosticList v-if="answer.diagnostics.length" :diagnostics="answer.diagnostics" />
  <CostFigures :costs="answer.summary" @search="settings.query = $event">
    <dt>{{ $t('graph.format') }}</dt>
    <dd>{{ answer.summary.format }}</dd>
    <dt>{{ $t('graph.nodeCount') }}</dt>
    <dd class="figure">{{ formatCount(answer.summary.node_count) }}</dd>
    <dt>{{ $t('graph.edges') }}</dt>
    <dd class="figure">{{ formatCount(answer.summary.edge_count) }}</dd>
    <template v-if="answer.summary.has_dynamic_shapes" #notes>
      <p class="muted">{{ $t('graph.dynamic') }}</p>
    </template>
  </CostFigures>
  <p class="muted">{{ $t('graph.help') }}</p>
</template>

<style scoped>
h2 {
  font-size: 15px;
}
</style>
