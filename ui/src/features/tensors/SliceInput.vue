<script setup lang="ts">
/** A slice as in NumPy. `shown` is the one that the server chose, if none was given. */
import { ref } from 'vue'

defineProps<{ shown?: string; isInvalid: boolean }>()
const slice = defineModel<string>({ required: true })

/** What is being typed, until it is entered. */
const draft = ref<string>()
function enter() {
  slice.value = draft.value?.trim() ?? slice.value
  draft.value = undefined
}
</script>

<template>
  <label class="row">
    <span class="muted">{{ $t('tensors.slice') }}</span>
    <input
      class="field"
      spellcheck="false"
      :value="draft ?? (slice || shown)"
      :title="$t('tensors.sliceHelp')"
      :aria-invalid="isInvalid"
      @input="draft = ($event.target as HTMLInputElement).value"
      @change="enter"
    />
  </label>
</template>

<style scoped>
label {
  white-space: nowrap;
}
input {
  width: 200px;
  min-width: 60px;
  font-family: var(--mono);
}
</style>
