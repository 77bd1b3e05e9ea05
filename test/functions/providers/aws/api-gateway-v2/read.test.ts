import { readingsOf } from '../../harness/readings';

test("an API's headers and expressions are compared as API Gateway stores them", async () => {
  const declared = {
    CorsConfiguration: { AllowHeaders: ['Content-Type'], AllowOrigins: ['https://example.com'] },
    RouteSelectionExpression: `$\{request.method} $\{request.path}`,
  };
  const GetApi = {
    CorsConfiguration: { AllowHeaders: ['content-type'], AllowOrigins: ['https://example.com', '*'] },
    RouteSelectionExpression: '$request.method $request.path',
  };
  expect(await readingsOf('AWS::ApiGatewayV2::Api', 'abc').differences(declared, { GetApi })).toEqual({
    'CorsConfiguration.AllowOrigins.1': '*',
  });
});

test.each([
  [true, {}],
  [false, { DeploymentId: 'later' }],
])('with AutoDeploy %s, a later deployment gives the differences %j', async (AutoDeploy, differences) => {
  const declared = { ApiId: 'abc', StageName: 'live', DeploymentId: 'first' };
  const GetStage = { StageName: 'live', AutoDeploy, DeploymentId: 'later' };
  expect(await readingsOf('AWS::ApiGatewayV2::Stage', 'live').differences(declared, { GetStage })).toEqual(differences);
});
