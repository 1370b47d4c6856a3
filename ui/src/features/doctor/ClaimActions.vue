<script setup lang="ts">
import { ArrowRight, EyeOff, Undo2 } from '@lucide/vue'
import { ref } from 'vue'
import { RouterLink } from 'vue-router'
import { useLinks } from '@/api/useLinks'
import IconButton from '@/components/IconButton.vue'
import type { Claim } from '@/lib/findings'
import { useNotebook } from '@/state/notebook'
import { dismiss } from './useDiagnosis'

const props = defineProps<{ claim: Claim; isDismissed?: boolean }>()
const [target, notebook] = [useLinks(), useNotebook()]
const failure = ref<string>()

const toggle = () =>
  dismiss(props.claim, !props.isDismissed).catch((error: Error) => (failure.value = error.message))
</script>

<template>
  <span v-if="failure" class="error" role="alert">{{ failure }}</span>
  <RouterLink class="link row" :to="target(claim.link)">
    {{ $t(`sources.${claim.source}`) }}<ArrowRight />
  </RouterLink>
  <IconButton
    v-if="!notebook.isReadOnly"
    :icon="isDismissed ? Undo2 : EyeOff"
    :label="$t(isDismissed ? 'doctor.restore' : 'doctor.dismiss')"
    @click="toggle"
  />
</template>

<style scoped>
a.row {
  gap: 4px;
}
.error {
  max-width: 240px;
}
</style>
