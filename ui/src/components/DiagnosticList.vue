<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue'
import type { Schemas } from '@/api/client'
import { formatCount } from '@/lib/format'

/** File names are shown without the `folder` that they all are in. */
const props = defineProps<{ diagnostics: Schemas['Diagnostic'][]; folder?: string }>()
const short = (file: string) => (props.folder ? file.replace(`${props.folder}/`, '') : file)
</script>

<template>
  <ul class="stack">
    <li v-for="({ file, offset, message }, index) in diagnostics" :key="index">
      <TriangleAlert />
      <div class="grow">
        <p>{{ message }}</p>
        <code class="muted">
          {{
            offset === null ? short(file) : $t('runs.atByte', [short(file), formatCount(offset)])
          }}
        </code>
      </div>
    </li>
  </ul>
</template>

<style scoped>
li {
  display: flex;
  gap: 8px;
  padding: 8px 10px;
  border-radius: 6px;
  background: var(--warning-soft);
  overflow-wrap: anywhere;
}
svg {
  margin-top: 2px;
  color: var(--warning);
}
</style>
