<script setup lang="ts">
/** One run's account, in its details. */
import { computed } from 'vue'
import AccountBody from './AccountBody.vue'
import ClaimActions from './ClaimActions.vue'
import { useDiagnosis } from './useDiagnosis'

const props = defineProps<{ run: string }>()
const { data, error } = useDiagnosis(() => [props.run], true)
const account = computed(() => data.value?.accounts.find(({ run }) => run === props.run))
</script>

<template>
  <section class="stack" :aria-label="$t('findings.title')">
    <h3>{{ $t('findings.title') }}</h3>
    <p v-if="error || !account" class="muted">{{ error ?? $t('common.loading') }}</p>
    <template v-else>
      <AccountBody v-slot="given" class="framed" :account
        ><ClaimActions v-bind="given"
      /></AccountBody>
      <dl v-if="account.tags.length" class="pairs">
        <template v-for="{ role, tag } in account.tags" :key="role">
          <dt>{{ $t(`roles.${role}`) }}</dt>
          <dd>{{ tag }}</dd>
        </template>
      </dl>
    </template>
  </section>
</template>

<style scoped>
section.stack {
  gap: 6px;
}
/* The sheet is narrow, so the links go below their text. */
:deep(li) {
  flex-wrap: wrap;
}
:deep(.actions) {
  width: 100%;
  justify-content: space-between;
  margin-top: -10px;
  padding-left: 25px;
}
</style>
