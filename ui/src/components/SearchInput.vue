<script setup lang="ts">
import { Search } from '@lucide/vue'

defineProps<{ label: string }>()
const query = defineModel<string>({ required: true })
</script>

<template>
  <label class="search field row" :title="$t('common.searchHelp')">
    <Search class="muted" />
    <input
      v-model="query"
      type="search"
      class="grow"
      :placeholder="label"
      :aria-label="label"
      spellcheck="false"
    />
  </label>
</template>

<style scoped>
.search {
  gap: 6px;
}
.search:focus-within {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
input {
  padding: 0;
  border: 0;
  outline: 0;
  background: none;
}
</style>
