<script setup lang="ts">
/** Names to search and to tick: one of them, or with `multiple` any. */
import { computed, useId } from 'vue'
import { matcher, toggled } from '@/lib/names'
import SearchInput from './SearchInput.vue'

const props = defineProps<{ options: string[]; label: string; multiple?: boolean }>()
const chosen = defineModel<string[]>({ required: true })
const query = defineModel<string>('query', { default: '' })

const MOST_LISTED = 200

const name = useId()
const found = computed(() => props.options.filter(matcher(query.value)))
const ticked = computed(() => new Set(chosen.value))
</script>

<template>
  <SearchInput v-model="query" :label />
  <div class="options">
    <label v-for="option in found.slice(0, MOST_LISTED)" :key="option" class="row" :title="option">
      <input
        :type="multiple ? 'checkbox' : 'radio'"
        :name
        :checked="ticked.has(option)"
        @change="chosen = multiple ? toggled(chosen, option) : [option]"
      />
      <span class="clipped at-start"
        ><bdi>{{ option }}</bdi></span
      >
    </label>
    <p v-if="found.length > MOST_LISTED" class="muted">
      {{ $t('common.more', [found.length - MOST_LISTED]) }}
    </p>
    <p v-if="!found.length" class="muted">{{ $t('common.nothingMatches') }}</p>
  </div>
</template>

<style scoped>
.search {
  flex: none;
}
.options {
  min-width: 280px;
  max-width: 530px;
  min-height: 52px;
  max-height: 260px;
  overflow: auto;
}
label {
  height: 26px;
  cursor: pointer;
}
input {
  flex: none;
}
</style>
