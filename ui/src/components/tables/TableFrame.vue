<script setup lang="ts">
/** A card around a table: a title or controls, how many rows there are, and a download. */
import { formatCount } from '@/lib/format'

defineProps<{ title: string; listed?: number; count?: number }>()
</script>

<template>
  <section class="card" :aria-label="title">
    <header class="row">
      <slot name="controls">
        <h3>{{ title }}</h3>
      </slot>
      <span class="grow" />
      <span v-if="count !== undefined && listed !== undefined" class="muted figure">
        {{
          listed < count
            ? $t('profile.firstRows', [formatCount(listed), formatCount(count)])
            : $t('profile.rows', [formatCount(count)], count)
        }}
      </span>
      <slot name="actions" />
    </header>
    <slot />
  </section>
</template>

<style scoped>
header {
  flex: none;
  gap: 10px;
  min-height: 36px;
  padding: 6px 6px 2px 10px;
}
header :slotted(.search) {
  flex: 0 1 260px;
}
</style>
