<script setup lang="ts">
/** A run's stories, the evidence that it lacks, and what was dismissed. */
import type { Schemas } from '@/api/client'
import CodeBlock from '@/components/CodeBlock.vue'
import type { Claim } from '@/lib/findings'
import { hasDetails, headlineOfAccount } from './coverage'
import StoryLine from './StoryLine.vue'

defineProps<{ account: Schemas['Account'] }>()
defineSlots<{ default?: (props: { claim: Claim; isDismissed?: boolean }) => unknown }>()
</script>

<template>
  <div class="parts">
    <StoryLine v-for="{ claims } in account.stories" :key="claims[0].id" :claims>
      <template #actions="{ claim }"><slot :claim /></template>
    </StoryLine>
    <p v-if="account.unread.length" class="muted" role="status">
      {{ $t('doctor.reading', [account.unread.join(', ')]) }}
    </p>
    <p v-else-if="!account.stories.length && !account.dismissed.length" class="muted">
      {{ $t(headlineOfAccount(account)) }}
    </p>
    <template v-for="(omission, index) in account.omissions" :key="index">
      <p v-if="omission.reason !== 'loading'" class="muted">
        {{ $t(`omissions.${omission.reason}`) }}
        <span v-if="hasDetails(omission)" lang="en">{{ omission.message }}</span>
      </p>
    </template>
    <details v-if="account.unmet_needs.length && !account.stories.length">
      <summary class="muted">{{ $t('doctor.unmetNeeds') }}</summary>
      <p v-for="need in account.unmet_needs" :key="need" class="muted">{{ $t(`needs.${need}`) }}</p>
    </details>
    <details v-if="account.missing.length">
      <summary class="muted">
        {{
          $t('doctor.missing', [
            account.missing.map(({ what }) => $t(`evidence.${what}`)).join(', '),
          ])
        }}
      </summary>
      <div v-for="{ what, reason, code } in account.missing" :key="what" class="stack missing">
        <p lang="en">{{ reason }}</p>
        <CodeBlock :code />
      </div>
    </details>
    <details v-if="account.dismissed.length">
      <summary class="muted">{{ $t('doctor.dismissed', [account.dismissed.length]) }}</summary>
      <StoryLine v-for="one in account.dismissed" :key="one.id" :claims="[one]" class="dismissed">
        <template #actions="{ claim }"><slot :claim :is-dismissed="true" /></template>
      </StoryLine>
    </details>
  </div>
</template>

<style scoped>
.parts > * + * {
  border-top: 1px solid var(--grid);
}
.parts > :is(p, details) {
  padding: 8px 14px;
}
summary {
  cursor: pointer;
}
.missing {
  gap: 4px;
  margin: 8px 0 4px;
}
ol.dismissed {
  padding: 0;
}
</style>
