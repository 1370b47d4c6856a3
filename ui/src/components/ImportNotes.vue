<script setup lang="ts">
/** What was skipped or assumed in reading, behind a chip. */
import { TriangleAlert } from '@lucide/vue'
import type { Schemas } from '@/api/client'
import { useServer } from '@/state/server'
import DiagnosticList from './DiagnosticList.vue'
import PopoverPanel from './PopoverPanel.vue'

defineProps<{ diagnostics?: Schemas['Diagnostic'][] }>()
const server = useServer()
</script>

<template>
  <PopoverPanel v-if="diagnostics?.length" :title="$t('runs.diagnostics')">
    <template #trigger>
      <button class="chip warning">
        <TriangleAlert />{{ $t('profile.notes', diagnostics.length) }}
      </button>
    </template>
    <DiagnosticList :diagnostics :folder="server.status?.base_dir" />
  </PopoverPanel>
</template>
