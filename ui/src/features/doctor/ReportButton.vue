<script setup lang="ts">
/** Saves a report of what is in view. */
import { FileDown, LoaderCircle } from '@lucide/vue'
import { ref } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { download } from '@/lib/download'

const props = defineProps<{ contents: () => Schemas['ReportRequest'] }>()
const isBusy = ref(false)
const failure = ref<string>()

async function save() {
  ;[isBusy.value, failure.value] = [true, undefined]
  try {
    const file = api.POST('/api/report.html', { body: props.contents(), parseAs: 'blob' })
    download(await body(file), 'report', 'html')
  } catch (error) {
    failure.value = (error as Error).message
  }
  isBusy.value = false
}
</script>

<template>
  <button
    class="button"
    :disabled="isBusy"
    :aria-label="$t('doctor.report')"
    :title="$t('doctor.reportHelp')"
    @click="save"
  >
    <component :is="isBusy ? LoaderCircle : FileDown" /><slot />
  </button>
  <span v-if="failure" class="error" role="alert">{{ failure }}</span>
</template>
