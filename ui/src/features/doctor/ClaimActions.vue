<script setup lang="ts">
import { ArrowRight, EyeOff, Undo2 } from '@lucide/vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import { useLinks } from '@/api/useLinks'
import IconButton from '@/components/IconButton.vue'
import type { Claim } from '@/lib/findings'
import { useNotebook } from '@/state/notebook'
import { useUndo } from '@/state/undo'
import { dismiss } from './useDiagnosis'

const props = defineProps<{ claim: Claim; isDismissed?: boolean }>()
const [target, notebook, undo, { t }] = [useLinks(), useNotebook(), useUndo(), useI18n()]

function toggle() {
  const { claim, isDismissed } = props
  return undo.perform(t('undo.dismissed'), async () => {
    await dismiss(claim, !isDismissed)
    return isDismissed ? undefined : () => dismiss(claim, false)
  })
}
</script>

<template>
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
</style>
